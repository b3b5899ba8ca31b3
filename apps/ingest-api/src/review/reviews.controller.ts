import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import {
  type Caller,
  type Review,
  type ReviewQuery,
  type ReviewRequest,
  type UndoRequest,
  idSchema,
  reviewQuerySchema,
  reviewRequestSchema,
  reviewSchema,
  undoRequestSchema,
} from '#domain';
import { Database, addReview, getReview, listReviews, undoReview } from '#storage';
import { Route, Who, found } from '../http/route.js';
import { planFill } from './fill.js';
import { findTarget } from './target.js';

/** Anyone can give a name, so the token's stands beside it. */
const signature = ({ name }: Caller, author?: string) => (author ? `${author} (${name})` : name);

@Controller('api/v1/reviews')
export class ReviewsController {
  constructor(private readonly db: Database) {}

  @Post()
  @Route('Accept or reject readings, fill short gaps, or correct drift. Raw readings stay', {
    access: 'operate',
    status: 201,
    answer: reviewSchema,
  })
  async add(
    @Body({ schema: reviewRequestSchema }) request: ReviewRequest,
    @Who() caller: Caller,
  ): Promise<Review> {
    const { db } = this;
    const { series, range } = await findTarget(db, request);
    const decision =
      request.action === 'fill'
        ? { ...request, ...(await planFill(db, { series: series[0], ...range }, request.maxGap)) }
        : { ...request, ...range };
    const seriesIds = series.map(({ id }) => id);
    return this.get(
      await addReview(db, { ...decision, seriesIds, author: signature(caller, request.author) }),
    );
  }

  @Get()
  @Route('List reviews, in force and undone, newest first', {
    access: 'read',
    answer: z.object({ reviews: z.array(reviewSchema) }),
  })
  async list(@Query({ schema: reviewQuerySchema }) query: ReviewQuery) {
    return { reviews: await listReviews(this.db, query) };
  }

  @Get(':id')
  @Route('One review', { access: 'read', answer: reviewSchema })
  async get(@Param('id', { schema: idSchema }) id: number): Promise<Review> {
    return found(await getReview(this.db, id), `review ${id}`);
  }

  @Post(':id/undo')
  @Route('Undo a review. Its record stays', { access: 'operate', answer: reviewSchema })
  async undo(
    @Param('id', { schema: idSchema }) id: number,
    @Body({ schema: undoRequestSchema }) { reason, author }: UndoRequest,
    @Who() caller: Caller,
  ): Promise<Review> {
    await undoReview(this.db, id, signature(caller, author), reason);
    return this.get(id);
  }
}
